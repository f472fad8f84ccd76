# The command and the tests, built in OUT by the compiler command SANITIZER. It is read after a
# configured Makefile. Running configure and libtool again would take longer than ccache does.
objects_of = $(patsubst %.c,$(OUT)/%.o,$(filter %.c,$(library_sources) $(1)))

$(OUT)/%.o: $(srcdir)/%.c
	@mkdir -p $(@D)
	$(SANITIZER) $(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS) $(CHECK_CFLAGS) -c -o $@ $<

$(OUT)/dicecalc: $(call objects_of,$(command_sources))
	$(SANITIZER) -no-pie -o $@ $^ $(LIBS)

$(OUT)/tests/suite: $(call objects_of,$(test_sources))
	$(SANITIZER) -no-pie -o $@ $^ $(CHECK_LIBS) $(LIBS)
