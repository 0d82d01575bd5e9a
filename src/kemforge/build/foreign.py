def measure_sources(*a):
    raise NotImplementedError
