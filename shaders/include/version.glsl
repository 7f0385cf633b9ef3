// Written by shaders/compiler.
const uint OROGEN_VERSION = 2345742807u;
