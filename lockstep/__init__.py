"""A static checker for GPU kernel libraries. The public interface is the command line."""

__version__ = "0.1.0"
