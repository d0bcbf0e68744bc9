# The installation and the Debian package. Neither registers the driver with the system's loader:
# `clscope run` needs no registration, and a simulated GPU must not stand before real ones unasked.
install(TARGETS clscope DESTINATION bin)
install(TARGETS clscope_driver clscope_clock clscope-compile clscope-launch DESTINATION lib/clscope)
install(DIRECTORY ${CLSCOPE_PRIVATE_DIR}/ DESTINATION lib/clscope
        FILES_MATCHING PATTERN *.bc PATTERN *.h)
install(DIRECTORY docs examples DESTINATION share/doc/clscope PATTERN __pycache__ EXCLUDE)
install(DIRECTORY editors DESTINATION share/clscope)
install(FILES README.md DESTINATION share/doc/clscope)

install(FILES ${PROJECT_BINARY_DIR}/clscope.1 DESTINATION share/man/man1)
install(FILES ${PROJECT_BINARY_DIR}/clscope.bash DESTINATION share/bash-completion/completions
        RENAME clscope)

# It names the driver by its final path, which only the installing step knows.
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  file(WRITE "$ENV{DESTDIR}${prefix}/share/clscope/clscope.icd"
       "${prefix}/lib/clscope/libclscope.so\n")
]])

set(CPACK_GENERATOR DEB)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver whose devices are simulated AMD GPUs")
set(CPACK_PACKAGE_CONTACT "The clscope project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
include(CPack)
