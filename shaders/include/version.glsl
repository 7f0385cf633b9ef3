// Written by shaders/compiler.
const uint OROGEN_VERSION = 3940228668u;
