"""Results as pandas DataFrames, for users who have pandas."""

from typing import Any

from gpualign.errors import GpualignError


def data_frame(data: Any, **options: Any) -> Any:
    try:
        import pandas
    except ImportError:
        raise GpualignError("to_pandas needs pandas: pip install pandas") from None
    return pandas.DataFrame(data, **options)
