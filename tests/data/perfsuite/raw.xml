<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<!DOCTYPE hwpcreport SYSTEM "/opt/dtds/hwpcreport-0.3.dtd">
<hwpcreport version="0.2" generator="libpshwpc" mode="profile" xmlns:perfsuite="http://perfsuite.ncsa.uiuc.edu/">
  <date>Mon Feb  9 10:11:12 2015</date>
  <hostname>kestrel</hostname>
  <domainname>(none)</domainname>
  <pid>300</pid>
  <thread>0</thread>
  <username>ada</username>
  <command>heat</command>
  <wallclock units="ticks">7500000000</wallclock>
  <cputime units="seconds"><usertime>0.002900</usertime><systemtime>0.000040</systemtime></cputime>
  <machineinfo>
    <cpucount>4</cpucount>
    <cpuinfo>
      <vendor>AMD</vendor>
      <brand>Example Processor</brand>
      <revision>3</revision>
      <clockspeed units="MHz">2500.000</clockspeed>
    </cpuinfo>
    <memoryinfo units="MB">8000.00</memoryinfo>
    <syspagesize units="KB">4</syspagesize>
  </machineinfo>
  <hwpcprofiledata class="itimer">
    <profileinfo>
      <profileevent domain="user" name="ITIMER_PROF"/>
      <threshold>10000</threshold>
      <totalsamples>290</totalsamples>
    </profileinfo>
    <module file="/opt/heat/heat" offset="0">
      <samples><sample pc="401a2c">200</sample></samples>
    </module>
    <module file="/opt/heat/libgrid.so" offset="7f3a00000000">
      <samples><sample pc="7f3a000011c9">90</sample></samples>
    </module>
  </hwpcprofiledata>
</hwpcreport>
