//! The smallest problem that needs a hidden layer. `cargo run --example xor`

use lightmlp::{Activation, Architecture, Dataset, Loss, Network, Start, Training, ndarray::array};

fn main() -> Result<(), lightmlp::NetworkError> {
    let (x, y) = (array![[0., 0.], [0., 1.], [1., 0.], [1., 1.]], array![[0.], [1.], [1.], [0.]]);
    let architecture = Architecture::new(&[2, 4, 1], Activation::Tanh, Loss::BinaryCrossEntropy);
    let network = Network::<f32>::new(architecture, Start::default(), 0)?;
    let network = network.fit(&Dataset::new(x.view(), y.view())?, Training::descent(1.0, 1000))?;
    let probabilities = network.predict(x.view())?;
    println!("{probabilities:.3}");
    assert_eq!(probabilities.round(), y);
    Ok(())
}
