"""Running one function over many items, on threads or on a Dask cluster."""
