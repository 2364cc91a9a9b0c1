file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true *)
lagwatch_add_folders(${folders})
