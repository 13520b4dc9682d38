"""What the WeCom channels share: the AES envelope, the REST API and flattened quotes."""
