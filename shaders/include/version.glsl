// Written by shaders/compiler.
const uint OROGEN_VERSION = 3922931611u;
