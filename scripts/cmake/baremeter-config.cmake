# find_package(baremeter) gives baremeter::baremeter (the API), baremeter::bench (the harness, with
# its main) and baremeter::tool (the command).

get_filename_component(_baremeter_home "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_baremeter_home "${_baremeter_home}/../../baremeter" ABSOLUTE)
set(_baremeter_libraries "${_baremeter_home}/${CMAKE_SYSTEM_PROCESSOR}")

if(NOT EXISTS "${_baremeter_libraries}/libbaremeter.a")
    set(baremeter_FOUND FALSE)
    set(baremeter_NOT_FOUND_MESSAGE
        "baremeter was installed without ${CMAKE_SYSTEM_PROCESSOR}: name it in make's ARCHES")
elseif(NOT TARGET baremeter::baremeter)
    add_library(baremeter::baremeter STATIC IMPORTED)
    set_target_properties(baremeter::baremeter PROPERTIES
        IMPORTED_LOCATION "${_baremeter_libraries}/libbaremeter.a"
        INTERFACE_INCLUDE_DIRECTORIES "${_baremeter_home}/include"
        INTERFACE_LINK_LIBRARIES "m;-pthread")

    add_library(baremeter::bench STATIC IMPORTED)
    set_target_properties(baremeter::bench PROPERTIES
        IMPORTED_LOCATION "${_baremeter_libraries}/libbaremeter-bench.a"
        INTERFACE_LINK_LIBRARIES baremeter::baremeter)

    add_executable(baremeter::tool IMPORTED)
    set_target_properties(baremeter::tool PROPERTIES IMPORTED_LOCATION "${_baremeter_home}/baremeter")
endif()

unset(_baremeter_home)
unset(_baremeter_libraries)
