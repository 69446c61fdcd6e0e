TOP = $(_HERE_)/..

CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice

LD_LIBRARY_PATH += $(TOP)/nvvm/lib64:
PATH += $(CICC_PATH):$(_HERE_):

INCLUDES += "-I$(TOP)/include" $(_SPACE_)

LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
