// Hands R's registration call on to extendr, which also makes the linker keep the Rust code.
void R_init_valpack_extendr(void *dll);

void R_init_valpack(void *dll) { R_init_valpack_extendr(dll); }
