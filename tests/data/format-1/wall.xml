<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="0.2" generator="psrun 0.1.0" mode="profile" ps:format="1">
	<date>Fri Dec 25 12:53:57 2026</date>
	<hostname>node1</hostname>
	<pid>27646</pid>
	<thread>0</thread>
	<username>user</username>
	<command>demo</command>
	<wallclock units="ticks">250513145</wallclock>
	<cputime units="seconds">
		<usertime>0.083659</usertime>
		<systemtime>0.007605</systemtime>
	</cputime>
	<machineinfo>
		<cpucount>2</cpucount>
		<cpuinfo>
			<vendor>AMD</vendor>
			<brand>AMD EPYC</brand>
			<cpuidinfo>family: 25, model: 1, stepping: 1</cpuidinfo>
			<revision>1</revision>
			<clockspeed units="MHz">2445.406</clockspeed>
			<cacheinfo>
				<levels>3</levels>
				<cache type="instruction" level="1" ps:instances="2">
					<size units="KB">32</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
				<cache type="data" level="1" ps:instances="2">
					<size units="KB">32</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
				<cache type="unified" level="2" ps:instances="2">
					<size units="KB">512</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
				<cache type="unified" level="3" ps:instances="1">
					<size units="KB">32768</size>
					<linesize units="B">64</linesize>
					<associativity type="set">16</associativity>
				</cache>
			</cacheinfo>
			<tlbinfo>
				<tlb type="instruction" level="1" ps:pagekb="4">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="instruction" level="1" ps:pagekb="2048">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="instruction" level="1" ps:pagekb="1048576">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="data" level="1" ps:pagekb="4">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="data" level="1" ps:pagekb="2048">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="data" level="1" ps:pagekb="1048576">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="instruction" level="2" ps:pagekb="4">
					<entries>512</entries>
					<associativity type="set">4</associativity>
				</tlb>
				<tlb type="instruction" level="2" ps:pagekb="2048">
					<entries>512</entries>
					<associativity type="set">2</associativity>
				</tlb>
				<tlb type="data" level="2" ps:pagekb="4">
					<entries>2048</entries>
					<associativity type="set">8</associativity>
				</tlb>
				<tlb type="data" level="2" ps:pagekb="2048">
					<entries>2048</entries>
					<associativity type="set">4</associativity>
				</tlb>
				<tlb type="data" level="2" ps:pagekb="1048576">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
			</tlbinfo>
		</cpuinfo>
		<memoryinfo units="MB">24102.72</memoryinfo>
		<syspagesize units="KB">4</syspagesize>
		<ps:topology architecture="x86_64" kernel="6.1.0" cpufamily="25" cpumodel="1" hypervisor="KVM" cpus="0-1" packages="1" cores="2" threads="1" numanodes="1" hugepagekb="2048 1048576" transparenthugepages="madvise"/>
	</machineinfo>
	<ps:run job="node1-27645-18f480514440b1bb" executable="/opt/demo/demo" start="1798203237.755769" target="command" ending="exited" status="0">
		<ps:arg value="./demo"/>
	</ps:run>
	<ps:tasks>
		<ps:task process="27646" tid="27646" number="0" name="demo" program="demo" cpu="0.060980" affinity="0-1"/>
		<ps:task process="27646" tid="27649" number="1" name="demo" program="demo" cpu="0.030207" affinity="0-1"/>
	</ps:tasks>
	<ps:images>
		<ps:image path="[vdso]" kind="vdso" buildid="6dd631ed3dbee217a083cd1172db89f20be425d6">
			<ps:symbol start="ba0" length="46a" name="__vdso_clock_gettime"/>
		</ps:image>
		<ps:image path="/opt/demo/demo" kind="file" buildid="32c063090e667588d9c61aceabef6ad343630404" bytes="18896" modified="1798203237477234681"/>
		<ps:image path="/opt/demo/lib/libc.so.6" kind="file" buildid="07eaf67780b1e8034f031cc768c9a73c5661b02b" bytes="1922136" modified="1796560580000000000"/>
	</ps:images>
	<ps:stacks>
		<ps:site image="1" pc="10a0"/>
		<ps:site image="2" pc="27304"/>
		<ps:site image="2" pc="27249"/>
		<ps:site image="1" pc="121d"/>
		<ps:site image="2" pc="10900b"/>
		<ps:site image="2" pc="88914"/>
		<ps:site image="1" pc="11ef"/>
		<ps:site image="1" pc="11b3"/>
		<ps:site image="2" pc="ceb78"/>
		<ps:site image="1" pc="1227"/>
		<ps:site image="2" pc="fe9b4"/>
		<ps:site image="2" pc="d3592"/>
		<ps:calls>0 1 2 3</ps:calls>
		<ps:calls>4 5 6 7 8</ps:calls>
		<ps:calls from="2">9 10 11</ps:calls>
	</ps:stacks>
	<hwpcprofiledata class="PAPI" version="7.0.0.0">
		<profileinfo>
			<profileevent domain="user" type="native" name="wall-clock" derived="no" ps:description="Elapsed time" ps:unit="wall-ns" ps:skid="next" ps:interrupts="120" ps:lost="0"/>
			<threshold>1003009</threshold>
			<totalsamples>123</totalsamples>
		</profileinfo>
		<module file="[vdso]" offset="0" ps:image="0">
			<samples ps:task="1">
				<sample pc="f86" ps:caller="8">1</sample>
			</samples>
		</module>
		<module file="/opt/demo/demo" offset="0" ps:image="1">
			<samples ps:task="0">
				<sample pc="1193" ps:caller="3">14</sample>
				<sample pc="1196" ps:caller="3">4</sample>
				<sample pc="119a" ps:caller="3">1</sample>
				<sample pc="119e" ps:caller="3">33</sample>
			</samples>
			<samples ps:task="1">
				<sample pc="1193" ps:caller="6">12</sample>
				<sample pc="1196" ps:caller="6">2</sample>
				<sample pc="119e" ps:caller="6">15</sample>
			</samples>
			<samples ps:task="1" ps:state="runnable">
				<sample pc="1193" ps:caller="6">3</sample>
			</samples>
		</module>
		<module file="/opt/demo/lib/libc.so.6" offset="0" ps:image="2">
			<samples ps:task="0" ps:state="blocked" ps:syscall="clock_nanosleep">
				<sample pc="cec85" ps:caller="11">38</sample>
			</samples>
		</module>
	</hwpcprofiledata>
</hwpcreport>
