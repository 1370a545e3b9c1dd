// cuRAND.

#pragma once

#include "../cuda_host.h"
#include "api.h"
