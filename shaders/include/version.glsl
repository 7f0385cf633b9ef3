// Written by shaders/compiler.
const uint OROGEN_VERSION = 3321019071u;
