"""OpenCV's blur, resize and Canny through OpenCL, against its own CPU results."""

import os
import sys

os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":ALL:0")
os.environ["OPENCV_OPENCL_CACHE_ENABLE"] = "0"

import cv2  # noqa: E402
import numpy as np  # noqa: E402

# Each with the largest difference in a pixel, and the share of pixels that may differ at all.
FILTERS = {
    "blur": (lambda image: cv2.blur(image, (5, 5)), 1, 1),
    "GaussianBlur": (lambda image: cv2.GaussianBlur(image, (7, 7), 1.5), 1, 1),
    "resize": (lambda image: cv2.resize(image, (333, 211)), 1, 1),
    "Canny": (lambda image: cv2.Canny(image, 20, 60), 255, 0.005),
}

assert cv2.ocl.haveOpenCL() and cv2.ocl.useOpenCL()
print(cv2.ocl.Device_getDefault().name())
noise = np.random.default_rng(1).integers(0, 256, (480, 640), dtype=np.uint8)
picture = cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 4), None, 0, 255, cv2.NORM_MINMAX)
agree = True
for name, (apply, largest, share) in FILTERS.items():
    difference = cv2.absdiff(apply(cv2.UMat(picture)).get(), apply(picture))
    print(f"{name}: at most {difference.max()}, in {np.mean(difference > 0):.3%} of the pixels")
    agree = agree and difference.max() <= largest and np.mean(difference > 0) <= share
sys.exit(0 if agree else 1)
