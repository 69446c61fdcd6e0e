#include <imgbuild_light.h>
