# OpenSM loads only plugins built for its exact version. Until its headers are installed, that is 0.
%{!?opensm_headers:%global opensm_headers %{_includedir}/infiniband}
%global opensm_version %(grep -shoP 'OpenSM \\K[0-9.]+' %{opensm_headers}/opensm/osm_version.h || echo 0)

# Only the demo needs Python, 3.11 or later.
%global demo_python python3%{?el9:.11}
%global __requires_exclude ^/usr/bin/python3

%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}
%{!?_udevrulesdir:%global _udevrulesdir %{_prefix}/lib/udev/rules.d}

Name:           osmlash
Version:        1.1.0
Release:        1%{?dist}
Summary:        Deadlock-free, balanced InfiniBand routing inside the stock OpenSM
License:        GPL-2.0-only OR BSD-2-Clause
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  boost-devel
BuildRequires:  cli11-devel
BuildRequires:  cmake >= 3.20
BuildRequires:  fmt-devel >= 8.1
BuildRequires:  gcc-c++ >= 11
BuildRequires:  graphviz-devel
BuildRequires:  highway-devel
BuildRequires:  json-devel
BuildRequires:  make
BuildRequires:  opensm-devel
BuildRequires:  pkgconf-pkg-config
BuildRequires:  rdma-core-devel
BuildRequires:  systemd-rpm-macros

# OpenSM is no dependency: the command is also for hosts that must run no subnet manager.
Conflicts:      opensm < %{opensm_version}
Conflicts:      opensm > %{opensm_version}
Enhances:       opensm
Suggests:       ibsim
Suggests:       %{demo_python}

%description
An event plugin that serves OpenSM's lash routing engine, sends the SL2VL
tables that the routing needs, guards partitions.conf and gives LIDs to
uncabled ports. The osmlash command routes and verifies fabrics offline, and
osmlash-demo shows the plugin on a simulated fabric.

This build is for OpenSM %{opensm_version}. Installing it changes no routing:
the plugin runs only once opensm.conf names it.

%prep
%autosetup

%build
%set_build_flags
cmake -S . -B build-rpm -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} \
      -DCMAKE_INSTALL_LIBEXECDIR=%{_libexecdir} \
      -DOPENSM_INCLUDE_DIR=%{opensm_headers} -DOSMLASH_PYTHON=%{_bindir}/%{demo_python}
cmake --build build-rpm %{?_smp_mflags}

%install
# Where rpm makes no debuginfo package, it leaves the symbols in.
DESTDIR=%{buildroot} cmake --install build-rpm %{!?_enable_debug_packages:--strip}

%check
build-rpm/osmlash generate fattree:8x4 cut=5 | build-rpm/osmlash route -

%if %{defined systemd_preun}
%preun
%systemd_preun osmlash-loopback.service
%endif

%files
%license LICENSE
%doc %{_datadir}/doc/osmlash/
%{_bindir}/osmlash
%{_bindir}/osmlash-demo
%attr(755,root,root) %{_libdir}/libosmlash.so
%{_libdir}/osmlash/
%{_libexecdir}/osmlash/
%{_datadir}/osmlash/
%{_datadir}/bash-completion/
%{_mandir}/man1/osmlash*.1*
%{_mandir}/man7/osmlash*.7*
%{_unitdir}/osmlash*
%{_udevrulesdir}/*osmlash*

%changelog
* Sun Dec 27 2026 The osmlash maintainers <maintainers@users.noreply.osmlash.example> - 1.1.0-1
- First release as an RPM.
