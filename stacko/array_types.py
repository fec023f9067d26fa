"""The types of arrays that every layer shares."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
