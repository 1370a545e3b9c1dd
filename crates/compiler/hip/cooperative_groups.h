// Cooperative groups.

#pragma once

#include "groups/collectives.h"
#include "groups/copies.h"
#include "groups/partitions.h"
