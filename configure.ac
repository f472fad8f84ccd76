AC_PREREQ([2.69])
AC_INIT([dicecalc], [1.0.0])
AC_CONFIG_SRCDIR([include/dicecalc.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT

AC_SEARCH_LIBS([log2], [m])
AC_CHECK_HEADER([gmp.h], [], [AC_MSG_ERROR([GMP is needed (Debian: libgmp-dev)])])
AC_CHECK_LIB([gmp], [__gmpz_roinit_n], [], [AC_MSG_ERROR([GMP 6 or later is needed])])
AC_CHECK_HEADER([mpfr.h], [], [AC_MSG_ERROR([MPFR is needed (Debian: libmpfr-dev)])])
AC_CHECK_LIB([mpfr], [mpfr_free_cache2], [], [AC_MSG_ERROR([MPFR 4 or later is needed])])

dnl Only the tests need Check, so building needs neither it nor pkg-config.
AC_CHECK_TOOLS([PKG_CONFIG], [pkg-config pkgconf], [false])
AC_MSG_CHECKING([for Check])
AS_IF([$PKG_CONFIG --exists check],
      [have_check=yes
       CHECK_CFLAGS=`$PKG_CONFIG --cflags check`
       CHECK_LIBS=`$PKG_CONFIG --libs check`],
      [have_check=no])
AC_MSG_RESULT([$have_check])
AC_SUBST([CHECK_CFLAGS])
AC_SUBST([CHECK_LIBS])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CONFIG_FILES([Makefile dicecalc.pc:data/dicecalc.pc.in])
AC_OUTPUT
