"""Runs a convolutional network of random weights with ncnn, on Vulkan and on its own CPU path."""

import time
from pathlib import Path

import ncnn
import numpy as np
from numpy.typing import NDArray

RUNS = 20
SIDE = 128
# Each convolution's input channels, output channels, kernel size, stride and groups.
CONVOLUTIONS = [(3, 32, 3, 2, 1), (32, 64, 3, 1, 1), (64, 64, 3, 2, 64), (64, 128, 1, 1, 1), (128, 128, 3, 1, 1)]

random = np.random.default_rng(1)


def write_model() -> None:
    layers, weights = ["Input input 0 1 blob0"], b""
    for index, (inputs, outputs, size, stride, groups) in enumerate(CONVOLUTIONS):
        kind, fan_in = "Convolution" if groups == 1 else "ConvolutionDepthWise", inputs // groups * size * size
        options = f"0={outputs} 1={size} 3={stride} 4={size // 2} 6={outputs * fan_in} 7={groups} 9=1"
        layers.append(f"{kind} layer{index} 1 1 blob{index} blob{index + 1} {options}")
        # Four zeros say that 32-bit floats follow.
        weights += bytes(4) + random.normal(0, (2 / fan_in) ** 0.5, outputs * fan_in).astype(np.float32).tobytes()
    layers.append(f"Pooling pool 1 1 blob{len(CONVOLUTIONS)} output 0=0 1=2 2=2")
    Path("model.param").write_text("\n".join(["7767517", f"{len(layers)} {len(layers)}", *layers, ""]))
    Path("model.bin").write_bytes(weights)


def infer(picture: NDArray[np.float32], on_vulkan: bool) -> tuple[NDArray[np.float32], float]:
    """Gives the output, and the seconds of the fastest run."""
    with ncnn.Net() as net:
        net.opt.use_vulkan_compute = on_vulkan
        net.load_param("model.param")
        net.load_model("model.bin")
        times = []
        for _ in range(RUNS):
            start = time.perf_counter()
            with net.create_extractor() as extractor:
                extractor.input("blob0", ncnn.Mat(picture).clone())
                output = np.array(extractor.extract("output")[1])
            times.append(time.perf_counter() - start)
    return output, min(times)


write_model()
noise = random.random((3, SIDE, SIDE), dtype=np.float32)
print("device:", ncnn.get_gpu_info(0).device_name())
(expected, _), (actual, seconds) = infer(noise, on_vulkan=False), infer(noise, on_vulkan=True)
print("error:", np.abs(actual - expected).max() / np.abs(expected).max())
print("milliseconds:", seconds * 1000)
