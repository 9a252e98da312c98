#pragma once

#include <string>

namespace lodestone {

/// Whether files can hold a field of this name: it is of a-z, 0-9 and _, and not one of their own.
bool is_field_name(const std::string& name);

}  // namespace lodestone
