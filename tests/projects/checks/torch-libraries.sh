# PyTorch, after activation | loads the same library files as without cuda-shim
step import
python "$SOURCES/torch_libraries.py" >libraries
step differs
same_as_without libraries
