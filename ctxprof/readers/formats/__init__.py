"""One module for each format. `readers.FORMATS` lists those that hold sessions."""
