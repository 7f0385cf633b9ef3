// Written by shaders/compiler.
const uint OROGEN_VERSION = 2450756869u;
