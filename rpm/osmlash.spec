# OpenSM loads only plugins built for its exact version. Until its headers are installed, that is 0.
%{!?opensm_headers:%global opensm_headers %{_includedir}/infiniband}
%global opensm_version %(grep -shoP 'OpenSM \\K[0-9.]+' %{opensm_headers}/opensm/osm_version.h || echo 0)

# Only the demo needs Python, 3.11 or later.
%global demo_python python3%{?el9:.11}
%global __requires_exclude ^/usr/bin/python3

%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}
%{!?_udevrulesdir:%global _udevrulesdir %{_prefix}/lib/udev/rules.d}
%global selinux_module %{_datadir}/selinux/packages/osmlash.pp

Name:           osmlash
Version:        1.2.0
Release:        1%{?dist}
Summary:        Deadlock-free, balanced InfiniBand routing inside the stock OpenSM
License:        GPL-2.0-only OR BSD-2-Clause
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  boost-devel
BuildRequires:  checkpolicy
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
BuildRequires:  policycoreutils
BuildRequires:  rdma-core-devel
BuildRequires:  systemd-rpm-macros

# OpenSM is no dependency: the command is also for hosts that must run no subnet manager.
Conflicts:      opensm < %{opensm_version}
Conflicts:      opensm > %{opensm_version}
Requires(post): (policycoreutils if selinux-policy-base)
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
# EL's OpenSM keeps its configuration in /etc/rdma. A line that names both folders stays.
grep -rlZ /etc/opensm/ cli man opensm.conf.example | xargs -0r sed -i '\,/etc/rdma/,!s,/etc/opensm/,/etc/rdma/,g'

%build
%set_build_flags
cmake -S . -B build-rpm -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} \
      -DCMAKE_INSTALL_LIBEXECDIR=%{_libexecdir} \
      -DOPENSM_INCLUDE_DIR=%{opensm_headers} -DOSMLASH_PYTHON=%{_bindir}/%{demo_python}
cmake --build build-rpm %{?_smp_mflags}
checkmodule -M -m -o build-rpm/osmlash.mod rpm/osmlash.te
semodule_package -o build-rpm/osmlash.pp -m build-rpm/osmlash.mod -f rpm/osmlash.fc

%install
# Where rpm makes no debuginfo package, it leaves the symbols in.
DESTDIR=%{buildroot} cmake --install build-rpm %{!?_enable_debug_packages:--strip}
install -D -m 644 build-rpm/osmlash.pp %{buildroot}%{selinux_module}

%check
build-rpm/osmlash generate fattree:8x4 cut=5 | build-rpm/osmlash route -

%post
# Also while SELinux is off, so that the module is there once it is turned on.
if [ -d /var/lib/selinux/targeted/active ]; then
  semodule --priority=200 --install=%{selinux_module} || :
  restorecon -Ri /var/lib/osmlash || :
fi

%postun
if [ "$1" -eq 0 ] && [ -d /var/lib/selinux/targeted/active ]; then
  semodule --priority=200 --remove=osmlash || :
  restorecon -Ri /var/lib/osmlash || :
fi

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
%{selinux_module}
%{_mandir}/man1/osmlash*.1*
%{_mandir}/man7/osmlash*.7*
%{_unitdir}/osmlash*
%{_udevrulesdir}/*osmlash*

%changelog
* Wed Dec 30 2026 The osmlash maintainers <maintainers@users.noreply.osmlash.example> - 1.2.0-1
- Route each job's whole traffic, and say why a job is slow.
- Add an SELinux module, and name EL's configuration files.

* Sun Dec 27 2026 The osmlash maintainers <maintainers@users.noreply.osmlash.example> - 1.1.0-1
- First release as an RPM.
