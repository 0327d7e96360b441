"""Writers and stores in Python, Node and Go that go wrong only when the machine does, and sound ones like them."""
