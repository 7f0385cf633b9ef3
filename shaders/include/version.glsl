// Written by shaders/compiler.
const uint OROGEN_VERSION = 3567091425u;
