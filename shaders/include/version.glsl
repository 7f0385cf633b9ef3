// Written by shaders/compiler.
const uint OROGEN_VERSION = 3616739280u;
