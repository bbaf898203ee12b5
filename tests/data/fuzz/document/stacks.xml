<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="1.0" generator="psrun 0.1.0" mode="profile" ps:format="1">
<date>Tue Mar  3 09:15:42 2026</date>
<hostname>node1</hostname>
<pid>4711</pid>
<thread>0</thread>
<username>user</username>
<command>solver</command>
<wallclock units="ticks">4000000000</wallclock>
<cputime units="seconds">
<usertime>0.070000</usertime>
<systemtime>0.000000</systemtime>
</cputime>
<machineinfo>
<cpucount>8</cpucount>
<cpuinfo>
<vendor>Example</vendor>
<brand>Example CPU</brand>
<revision>1</revision>
<clockspeed units="MHz">2000</clockspeed>
<cacheinfo>
<levels>2</levels>
<cache type="data" level="1">
<size units="KB">32</size>
<linesize units="B">64</linesize>
<associativity type="set">8</associativity>
</cache>
<cache type="unified" level="2">
<size units="KB">1024</size>
<linesize units="B">64</linesize>
<associativity type="set">8</associativity>
</cache>
</cacheinfo>
</cpuinfo>
<memoryinfo units="MB">16000.00</memoryinfo>
<syspagesize units="KB">4</syspagesize>
</machineinfo>
<ps:run job="job-1" rank="0" ranks="4" start="1772529340" target="command" ending="exited" status="0">
<ps:arg value="./solver"/>
<ps:remark text="x"/>
<ps:remark text="y" unsampled="1.5"/>
</ps:run>
<ps:tasks>
<ps:task process="4711" tid="4712" number="1" name="solver" program="solver"/>
<ps:task process="4711" tid="4711" number="0" name="solver" program="solver"/>
</ps:tasks>
<ps:images>
<ps:image path="[s]" kind="jit">
<ps:symbol start="1000" length="100" name="main"/>
<ps:symbol start="1100" length="100" name="relax"/>
</ps:image>
<ps:image path="/opt/demo" kind="file" buildid="00ff" bytes="24303472" modified="1791376507000000000"/>
</ps:images>
<ps:stacks>
<ps:site cut="copy"/>
<ps:site image="0" pc="1000"/>
<ps:calls>0</ps:calls>
<ps:calls from="0">1</ps:calls>
</ps:stacks>
<hwpcprofiledata class="perf" version="1.0">
<profileinfo>
<profileevent domain="user" type="native" name="cpu-clock" derived="no" ps:unit="cpu-ns" ps:skid="next" ps:lost="0"/>
<threshold>1000000</threshold>
<totalsamples>70</totalsamples>
</profileinfo>
<module file="[s]" offset="0" ps:image="0">
<samples ps:task="0">
<sample pc="1108" ps:caller="1">70</sample>
</samples>
</module>
</hwpcprofiledata>
<hwpcprofiledata class="perf" version="1.0">
<profileinfo>
<profileevent domain="user" type="native" name="page-faults" derived="no" ps:unit="events" ps:skid="none" ps:lost="0"/>
<threshold>1</threshold>
<totalsamples>3</totalsamples>
</profileinfo>
<module file="/opt/demo" offset="0" ps:image="1">
<samples ps:task="1" ps:state="blocked" ps:syscall="read">
<sample pc="420fe6">3</sample>
</samples>
</module>
</hwpcprofiledata>
</hwpcreport>
