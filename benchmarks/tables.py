"""The cost of reading cudnn-frontend's tables: rows, kernels and offers."""

from benchmarks.timing import cold, conclude, warm
from tests.releases import cudnn_frontend


def main() -> None:
    small, large = (
        ("table", "--root", cudnn_frontend(version), "--config", "cudnn-frontend")
        for version in ("1.31.0", "1.33.0")
    )
    conclude(
        {
            "1.31.0 tables, cold, seconds": (cold(*small).seconds, 1.5),
            "1.33.0 tables, cold, seconds": (cold(*large).seconds, 5),
            "1.33.0 tables, warm, seconds": (warm(*large).seconds, 0.3),
        }
    )


if __name__ == "__main__":
    main()
