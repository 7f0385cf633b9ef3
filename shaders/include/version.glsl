// Written by shaders/compiler.
const uint OROGEN_VERSION = 3204304681u;
