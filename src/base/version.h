#pragma once

#define COLDREAD_VERSION "0.1.0"
