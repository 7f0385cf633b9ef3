// Written by shaders/compiler.
const uint OROGEN_VERSION = 2724588232u;
