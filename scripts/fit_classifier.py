from fitting.public_data import reserved_by_tests

__all__ = ["reserved_by_tests"]
