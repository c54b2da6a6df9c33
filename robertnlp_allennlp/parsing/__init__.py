"""The one way from documents to graphs: loading, the pipeline and the `Parser`."""
