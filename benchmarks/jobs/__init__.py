"""Work that `benchmarks.speed` runs in processes of their own. Each job returns its figures."""
