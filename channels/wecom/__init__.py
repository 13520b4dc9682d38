"""What the WeCom channels share: the AES envelope, the REST API, rendering and flattened quotes."""
