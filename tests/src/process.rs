//! Child processes.

/// A process that ends with the test that started it.
pub struct Running(pub std::process::Child);

impl Running {
    pub fn kill(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}
