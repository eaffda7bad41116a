"""Has Slang differentiate a function, and compares the derivatives with ones worked out by hand."""

import timeit

import numpy as np
import slangpy as spy

SOURCE = """
[Differentiable]
float ripple(float x) {
    float sum = 0;
    [MaxIters(16)] for (int wave = 1; wave <= 16; wave++) sum += sin(wave * x) * exp(-x * x) / wave;
    return sum;
}

float slope(float x) {
    var pair = diffPair(x, 0);
    bwd_diff(ripple)(pair, 1);
    return pair.d;
}
"""

device = spy.create_device(spy.DeviceType.vulkan)
print("device:", device.info.adapter_name)
module = spy.Module.load_from_source(device, "ripple", SOURCE)
xs, waves = np.linspace(-2, 2, 1 << 18, dtype=np.float32), np.arange(1, 17)[:, np.newaxis]
expected = ((np.cos(waves * xs) - 2 * xs * np.sin(waves * xs) / waves) * np.exp(-xs * xs)).sum(axis=0)
actual = module.slope(xs, _result="numpy")
times = timeit.repeat(lambda: module.slope(xs, _result="numpy"), number=1, repeat=20)
print("error:", np.abs(actual - expected).max() / np.abs(expected).max())
print("milliseconds:", min(times) * 1000)
