//! Tables in; predictions, model files and ONNX out.
