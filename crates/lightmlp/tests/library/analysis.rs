use lightmlp::analysis::*;
use lightmlp::ndarray::{Array1, Array2, array};
use lightmlp::{Activation, Architecture, Dataset, Embedding, Loss, Network, Optimizer, Start, Training};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

const LOSSES: [Loss; 6] = [
    Loss::Squared,
    Loss::SquaredSigmoid,
    Loss::Huber { delta: 0.5 },
    Loss::Poisson,
    Loss::BinaryCrossEntropy,
    Loss::SoftmaxCrossEntropy,
];

fn noise(count: usize, seed: u64) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| random.random_range(-0.8..0.8)).collect()
}

fn random_network(architecture: Architecture, seed: u64) -> Network<f64> {
    Network::from_parameters(architecture.clone(), &noise(architecture.parameters().unwrap(), seed)).unwrap()
}

/// No embedding, one that learns nothing, and one with every kind of tensor.
fn architectures(activation: Activation, loss: Loss) -> [Architecture; 3] {
    let plain = Architecture::new(&[5, 4, 3, 2], activation, loss);
    let fixed = Embedding::one_hot(2, 1, vec![4, 2]);
    let full = Embedding { waves: 3, mixed: 2, most_one_hot: 2, vector: 3, scaled: true, ..fixed.clone() };
    [plain.clone(), plain.clone().embedded(fixed), plain.embedded(full)]
}

/// Two numbers, a flag and two codes (some unknown), and targets that suit the loss.
fn rows(count: usize, loss: Loss) -> (Array2<f64>, Array2<f64>) {
    let numbers = noise(4 * count, 99);
    let x = Array2::from_shape_fn((count, 5), |(row, column)| {
        [numbers[4 * row], numbers[4 * row + 1], (row % 2) as f64, (row % 5) as f64 - 1.0, (row % 3) as f64][column]
    });
    let y = match loss {
        Loss::SoftmaxCrossEntropy => Array2::from_shape_fn((count, 1), |(row, _)| (row / 3 % 2) as f64),
        _ => Array2::from_shape_fn((count, 2), |(row, column)| numbers[4 * row + 2 + column].abs()),
    };
    (x, y)
}

fn largest_gap<'a>(a: impl IntoIterator<Item = &'a f64>, b: impl IntoIterator<Item = &'a f64>) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

#[test]
fn hessian_products_match_differences_of_gradients() {
    for (activation, loss) in Activation::ALL.into_iter().flat_map(|activation| LOSSES.map(|loss| (activation, loss))) {
        // More rows than one chunk, with weights, some of them zero, and only some in use.
        let (x, y) = rows(400, loss);
        let (weights, used) = (Vec::from_iter((0..400).map(|row| f64::from(row % 7))), Vec::from_iter(20..400));
        let all = Dataset::new(x.view(), y.view()).unwrap().weighted(&weights).unwrap();
        let data = all.select(&used).unwrap();
        for architecture in architectures(activation, loss) {
            let (network, direction) = (random_network(architecture.clone(), 1), random_network(architecture, 2));
            let vector = Array1::from(direction.parameters()) - Array1::from(network.parameters());
            let gradient = |step| {
                let moved = between(&network, &direction, step).unwrap();
                Array1::from(moved.gradient(&data).unwrap().1.parameters())
            };
            let expected = (gradient(1e-7) - gradient(-1e-7)) / 2e-7;
            let found = Hessian::new(&network, &data, 0.0).unwrap().times(&vector.to_vec()).unwrap();
            let gap = largest_gap(&found, &expected) / expected.dot(&expected).sqrt();
            assert!(gap < 1e-6, "{:?}: {gap}", network.architecture());
        }
    }
}

#[test]
fn a_linear_models_hessian_is_known_and_decay_spares_the_bias() {
    let (x, y) = (array![[1.0f32], [3.0]], array![[0.0f32], [1.0]]);
    let architecture = Architecture::new(&[1, 1], Activation::Identity, Loss::Squared);
    let network = Network::from_parameters(architecture, &[1.0f32, 1.0]).unwrap();
    let hessian = Hessian::new(&network, &Dataset::new(x.view(), y.view()).unwrap(), 0.5).unwrap();
    assert_eq!(hessian.matrix().unwrap(), array![[5.5, 2.0], [2.0, 1.0]]);
    assert_eq!(hessian.gradient().unwrap(), [6.0, 2.5]);
}

#[test]
fn lanczos_finds_the_ends_of_the_spectrum() {
    let (x, y) = rows(40, Loss::Squared);
    let network = random_network(Architecture::new(&[5, 14, 10, 2], Activation::Tanh, Loss::Squared), 3);
    let hessian = Hessian::new(&network, &Dataset::new(x.view(), y.view()).unwrap(), 0.0).unwrap();
    let (all, found, rough) =
        (hessian.spectrum().unwrap(), hessian.extremes(200).unwrap(), hessian.extremes(4).unwrap());
    assert!(largest_gap(&[found.smallest, found.largest], [&all[0], &all[all.len() - 1]]) < 1e-8, "{found:?}");
    assert!(rough.smallest > all[0] && rough.error > 1e-3);
    assert_eq!(hessian.curvature(f64::INFINITY).unwrap().eigenvalues, found);
}

#[test]
fn minima_saddles_and_flats_are_told_apart() {
    let (x, y) = (array![[-1.0], [0.0], [1.0]], array![[-1.0], [0.5], [0.5]]);
    let data = Dataset::new(x.view(), y.view()).unwrap();
    let terrain = |network: &Network<f64>| Hessian::new(network, &data, 0.0).unwrap().curvature(1e-6).unwrap().terrain;
    let linear = |widths: &[usize]| Architecture::new(widths, Activation::Identity, Loss::Squared);
    let fitted = |widths: &[usize]| {
        let training = Training { optimizer: Optimizer::Lbfgs { memory: 10, tolerance: 1e-9 }, ..Training::default() };
        Network::new(linear(widths), Start::default(), 0).unwrap().fit(&data, training).unwrap()
    };
    assert_eq!(terrain(&random_network(linear(&[1, 1]), 0)), Terrain::Slope);
    assert_eq!(terrain(&fitted(&[1, 1])), Terrain::Minimum);
    // The wide ones go through Lanczos's method.
    for width in [2, 100] {
        assert_eq!(terrain(&fitted(&[1, width, 1])), Terrain::Flat);
        assert_eq!(terrain(&Network::zeros(linear(&[1, width, 1])).unwrap()), Terrain::Saddle);
    }
}

#[test]
fn gradient_check_covers_every_tensor_in_both_precisions() {
    let (x, y) = rows(30, Loss::Poisson);
    let [.., architecture] = architectures(Activation::Silu, Loss::Poisson);
    let (network, data) = (random_network(architecture, 4), Dataset::new(x.view(), y.view()).unwrap());
    let worst = |checks: Vec<TensorCheck>| {
        assert_eq!(checks.len(), network.tensors().count());
        checks.iter().map(TensorCheck::relative_error).max_by(f64::total_cmp).unwrap()
    };
    assert!(worst(check_gradient(&network, &data, 1e-5).unwrap()) < 1e-7);
    assert!(worst(check_gradient(&network, &data, 0.3).unwrap()) > 1e-3);
    let (x, y) = (x.mapv(|cell| cell as f32), y.mapv(|cell| cell as f32));
    assert!(worst(check_gradient(&network.cast(), &Dataset::new(x.view(), y.view()).unwrap(), 1e-5).unwrap()) < 1e-4);
}

#[test]
fn a_shuffled_twin_computes_the_same_and_aligns_back() {
    let x = rows(60, Loss::Squared).0;
    for activation in [Activation::Tanh, Activation::Sigmoid, Activation::Gelu] {
        for architecture in architectures(activation, Loss::Squared) {
            let network = random_network(architecture, 5);
            let mut twin = permute_units(&permute_units(&network, 0, &[2, 0, 3, 1]).unwrap(), 1, &[1, 2, 0]).unwrap();
            if activation != Activation::Gelu {
                twin = flip_units(&flip_units(&twin, 0, &[0, 3]).unwrap(), 1, &[1]).unwrap();
            }
            assert!(largest_gap(&twin.parameters(), &network.parameters()) > 0.1);
            assert!(largest_gap(&twin.predict(x.view()).unwrap(), &network.predict(x.view()).unwrap()) < 1e-14);

            let alignment = align(&network, &twin, x.view()).unwrap();
            assert!(largest_gap(&alignment.network.parameters(), &network.parameters()) < 1e-14);
            assert!(alignment.matches.iter().flatten().all(|partner| (partner.correlation - 1.0).abs() < 1e-9));
        }
    }
}

#[test]
fn linear_layers_merge_behind_any_embedding() {
    let x = rows(20, Loss::Squared).0;
    for architecture in architectures(Activation::Identity, Loss::SoftmaxCrossEntropy) {
        let network = random_network(architecture, 6);
        let merged = merge_linear_layers(&network).unwrap();
        assert_eq!(merged.architecture().depth(), 1);
        assert!(largest_gap(&merged.predict(x.view()).unwrap(), &network.predict(x.view()).unwrap()) < 1e-14);
    }
}

#[test]
fn a_plane_has_its_three_networks_at_its_corners() {
    let (x, y) = rows(20, Loss::Squared);
    let data = Dataset::new(x.view(), y.view()).unwrap();
    let [a, b, c] =
        [1, 2, 3].map(|seed| random_network(architectures(Activation::Relu, Loss::Squared)[2].clone(), seed));
    let plane = loss_over_plane(&a, (&b, &[0.0, 0.5, 1.0]), (&c, &[0.0, 1.0]), &data).unwrap();
    let corners = [&a, &b, &c].map(|network| network.loss(&data).unwrap());
    assert!(largest_gap(&[plane[[0, 0]], plane[[0, 2]], plane[[1, 0]]], &corners) < 1e-14);
    assert!(largest_gap(plane.row(0), &loss_along_line(&a, &b, &[0.0, 0.5, 1.0], &data).unwrap()) < 1e-14);
}

#[test]
fn stuck_and_saturated_units_are_found() {
    let layers = [(array![[1.0f32, 1.0, 1.0]], array![0.0, 9.0, -9.0]), (Array2::ones((3, 1)), array![0.0])];
    for (activation, stuck, share) in [(Activation::Sigmoid, vec![1, 2], 2.0 / 3.0), (Activation::Relu, vec![2], 0.0)] {
        let network = Network::from_layers(activation, Loss::Squared, &layers).unwrap();
        let layer = &hidden_layers(&network, array![[-1.0], [1.0]].view()).unwrap()[0];
        assert_eq!(layer.sums, array![[-1.0, 8.0, -10.0], [1.0, 10.0, -8.0]]);
        assert_eq!((layer.stuck_units(), layer.saturated_share()), (stuck, share));
    }
}

#[test]
fn impossible_requests_are_refused() {
    let (mut x, y) = rows(3, Loss::Squared);
    let [small, large] =
        [2, 300].map(|width| random_network(Architecture::new(&[5, width, 2], Activation::Relu, Loss::Squared), 0));
    let hessian = Hessian::new(&large, &Dataset::new(x.view(), y.view()).unwrap(), 0.0).unwrap();
    assert!(matches!(hessian.spectrum(), Err(AnalysisError::TooLarge { .. })));
    assert!(matches!(hessian.times(&[1.0]), Err(AnalysisError::Network(_))));
    assert!(matches!(permute_units(&small, 0, &[1, 1]), Err(AnalysisError::Units { .. })));
    assert!(matches!(permute_units(&small, 1, &[0, 1]), Err(AnalysisError::Layer { .. })));
    assert!(matches!(flip_units(&small, 0, &[0]), Err(AnalysisError::NotOdd(_))));
    assert!(matches!(merge_linear_layers(&small), Err(AnalysisError::NotLinear(_))));
    assert!(matches!(between(&small, &large, 0.5), Err(AnalysisError::Different)));
    assert!(matches!(align(&small, &large, x.view()), Err(AnalysisError::Different)));
    let sparse = Dataset::sparse(lightmlp::network::Sparse::new(5, &[0, 0, 1, 1], &[2], &[1.0]).unwrap(), y.view());
    assert!(Hessian::new(&small, &sparse.unwrap(), 0.0).unwrap_err().to_string().contains("dense"));
    x[[1, 1]] = f64::NAN;
    assert!(matches!(align(&small, &small, x.view()), Err(AnalysisError::NotFinite)));
}
