// The tests write their inputs with it, and the module hides its own copy.
#include "formats/ole/storage.cpp"  // NOLINT(bugprone-suspicious-include)
