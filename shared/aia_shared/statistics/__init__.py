"""Pure statistics. Import each from its own module, so that SciPy loads only when needed."""
