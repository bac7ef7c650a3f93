import os
import subprocess
import sys

import pytest

from ulimi.errors import UlimiError
from ulimi.nn.machine import choose_device


def test_a_processor_without_bf16_gets_fp32():
    script = "from ulimi.nn.machine import *; print(fast_precision(choose_device('cpu')))"
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=limited, text=True).strip() == "fp32"


@pytest.mark.parametrize("name", ["cuda:99", "gpu"])
def test_a_missing_device_is_the_users_to_mend(name):
    with pytest.raises(UlimiError, match="--device cpu"):
        choose_device(name)
