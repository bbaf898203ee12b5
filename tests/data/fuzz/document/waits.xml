<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="1.0" generator="psrun 0.1.0" mode="profile" ps:format="2">
<date>Tue Mar  3 09:15:42 2026</date>
<hostname>node1</hostname>
<pid>4711</pid>
<thread>0</thread>
<username>user</username>
<command>solver</command>
<wallclock units="ticks">4000000000</wallclock>
<cputime units="seconds">
<usertime>2.000000</usertime>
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
<ps:run job="job-1" start="1772529340" target="command" ending="exited" status="0">
<ps:arg value="./solver"/>
</ps:run>
<ps:tasks>
<ps:task process="4711" tid="4712" number="1" name="solver" program="solver" reads="2000" readbytes="2048000"/>
<ps:task process="4711" tid="4711" number="0" name="solver" program="solver" writes="30" writtenbytes="31457280"/>
<ps:task process="4711" tid="4713" number="2" name="solver" program="solver"/>
<ps:task process="4711" tid="4714" number="3" name="solver" program="solver"/>
<ps:task process="4711" tid="4715" number="4" name="solver" program="solver"/>
<ps:task process="4711" tid="4716" number="5" name="solver" program="solver"/>
<ps:task process="4711" tid="4717" number="6" name="solver" program="solver"/>
<ps:task process="4711" tid="4718" number="7" name="solver" program="solver"/>
<ps:task process="4711" tid="4719" number="8" name="solver" program="solver"/>
<ps:task process="4711" tid="4720" number="9" name="solver" program="solver"/>
</ps:tasks>
<ps:images>
<ps:image path="[server]" kind="jit">
<ps:symbol start="1000" length="100" name="main"/>
<ps:symbol start="1100" length="100" name="serve"/>
<ps:symbol start="1200" length="100" name="update"/>
<ps:symbol start="1300" length="100" name="rehash"/>
<ps:symbol start="1400" length="100" name="tidy"/>
<ps:symbol start="1500" length="100" name="save"/>
<ps:symbol start="1600" length="100" name="idle"/>
<ps:symbol start="1700" length="100" name="pthread_mutex_lock"/>
<ps:symbol start="1800" length="100" name="pthread_cond_wait"/>
<ps:symbol start="1900" length="100" name="fsync"/>
<ps:symbol start="1a00" length="100" name="pwrite"/>
<ps:symbol start="1b00" length="100" name="pread"/>
</ps:image>
</ps:images>
<ps:stacks>
<ps:site image="0" pc="1000"/>
<ps:site image="0" pc="1100"/>
<ps:site image="0" pc="1200"/>
<ps:site image="0" pc="1500"/>
<ps:site image="0" pc="1600"/>
<ps:calls>0</ps:calls>
<ps:calls from="0">1</ps:calls>
<ps:calls from="0">2</ps:calls>
<ps:calls from="0">3</ps:calls>
<ps:calls from="0">4</ps:calls>
</ps:stacks>
<hwpcprofiledata class="perf" version="1.0">
<profileinfo>
<profileevent domain="user" type="native" name="wall-clock" derived="no" ps:unit="wall-ns" ps:skid="next" ps:lost="0"/>
<threshold>1000000</threshold>
<totalsamples>18400</totalsamples>
</profileinfo>
<module file="[server]" offset="0" ps:image="0">
<samples ps:task="0" ps:state="blocked" ps:syscall="futex" ps:lock="0x5000" ps:lockimage="0">
<sample pc="1700" ps:caller="1">800</sample>
</samples>
<samples ps:task="1" ps:holding="0x5000">
<sample pc="1300" ps:caller="2">900</sample>
<sample pc="1400" ps:caller="0">100</sample>
</samples>
<samples ps:task="1" ps:state="blocked" ps:syscall="fsync" ps:file="/data/journal">
<sample pc="1900" ps:caller="3">600</sample>
</samples>
<samples ps:task="2" ps:state="blocked" ps:syscall="futex" ps:lock="none">
<sample pc="1800" ps:caller="4">2000</sample>
</samples>
<samples ps:task="3" ps:state="blocked" ps:syscall="futex" ps:lock="none">
<sample pc="1800" ps:caller="4">2000</sample>
</samples>
<samples ps:task="4" ps:state="blocked" ps:syscall="futex" ps:lock="none">
<sample pc="1800" ps:caller="4">2000</sample>
</samples>
<samples ps:task="5" ps:state="blocked" ps:syscall="futex" ps:lock="none">
<sample pc="1800" ps:caller="4">2000</sample>
</samples>
<samples ps:task="6" ps:state="blocked" ps:syscall="futex" ps:lock="none">
<sample pc="1800" ps:caller="4">2000</sample>
</samples>
<samples ps:task="7" ps:state="blocked" ps:syscall="futex" ps:lock="none">
<sample pc="1800" ps:caller="4">2000</sample>
</samples>
<samples ps:task="8" ps:state="blocked" ps:syscall="futex" ps:lock="none">
<sample pc="1800" ps:caller="4">2000</sample>
</samples>
<samples ps:task="9" ps:state="blocked" ps:syscall="futex" ps:lock="none">
<sample pc="1800" ps:caller="4">2000</sample>
</samples>
</module>
</hwpcprofiledata>
<ps:timeline stride="1">
<ps:moments>BAgZw4JBBkcw4JBCkDw4JBEw+BgxTBFw+BgxTBGw+BgxTBHw+BgxTBIw+BgxTBJw+BgxTBKw+BgxTBLw+BgxThxTD4Sw4J</ps:moments>
<ps:series process="4711">Aw4JAAggw+BAw+BAAw4JAAAggggeAe</ps:series>
</ps:timeline>
</hwpcreport>
