# find_package(Orogen) gives Orogen::orogen, Orogen::static and Orogen_GLSL_DIR.
get_filename_component(_orogen "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(Orogen_GLSL_DIR "${_orogen}/share/orogen/glsl")
if(NOT TARGET Orogen::orogen)
  add_library(Orogen::orogen SHARED IMPORTED)
  set_target_properties(Orogen::orogen PROPERTIES
    IMPORTED_LOCATION "${_orogen}/lib/liborogen${CMAKE_SHARED_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${_orogen}/include")
  add_library(Orogen::static STATIC IMPORTED)
  set_target_properties(Orogen::static PROPERTIES
    IMPORTED_LOCATION "${_orogen}/lib/liborogen.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_orogen}/include"
    INTERFACE_LINK_LIBRARIES "m;${CMAKE_DL_LIBS};pthread;stdc++")
endif()
