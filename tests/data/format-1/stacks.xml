<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="0.2" generator="psrun 0.1.0" mode="profile" ps:format="1">
	<date>Fri Dec 25 12:53:57 2026</date>
	<hostname>node1</hostname>
	<pid>27639</pid>
	<thread>0</thread>
	<username>user</username>
	<command>demo</command>
	<wallclock units="ticks">252421473</wallclock>
	<cputime units="seconds">
		<usertime>0.090438</usertime>
		<systemtime>0.000000</systemtime>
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
	<ps:run job="node1-27638-18f480513d1aa4df" executable="/opt/demo/demo" start="1798203237.639336" target="command" ending="exited" status="0">
		<ps:arg value="./demo"/>
	</ps:run>
	<ps:tasks>
		<ps:task process="27639" tid="27639" number="0" name="demo" program="demo" cpu="0.060333" affinity="0-1"/>
		<ps:task process="27639" tid="27641" number="1" name="demo" program="demo"/>
	</ps:tasks>
	<ps:images>
		<ps:image path="/opt/demo/lib/ld-linux-x86-64.so.2" kind="file" buildid="41f2275be654a26805d61f40d6dee6ab3ebfc04a" bytes="215000" modified="1796560580000000000"/>
		<ps:image path="/opt/demo/lib/libc.so.6" kind="file" buildid="07eaf67780b1e8034f031cc768c9a73c5661b02b" bytes="1922136" modified="1796560580000000000"/>
		<ps:image path="/opt/demo/demo" kind="file" buildid="32c063090e667588d9c61aceabef6ad343630404" bytes="18896" modified="1798203237477234681"/>
	</ps:images>
	<ps:stacks>
		<ps:site image="0" pc="1aba7"/>
		<ps:site image="0" pc="1bcfb"/>
		<ps:site image="0" pc="1a37e"/>
		<ps:site image="0" pc="1dca8"/>
		<ps:site image="0" pc="1852d"/>
		<ps:site image="0" pc="1b777"/>
		<ps:site image="0" pc="12c9f"/>
		<ps:site image="0" pc="12c1a"/>
		<ps:site image="0" pc="1de68"/>
		<ps:site image="0" pc="e041"/>
		<ps:site image="2" pc="10a0"/>
		<ps:site image="1" pc="272aa"/>
		<ps:site image="1" pc="27304"/>
		<ps:site image="1" pc="27249"/>
		<ps:site image="2" pc="121d"/>
		<ps:site image="1" pc="10900b"/>
		<ps:site image="1" pc="88914"/>
		<ps:site image="2" pc="11ef"/>
		<ps:calls>0 1 2 3 4 5 6 7</ps:calls>
		<ps:calls from="2">8 9</ps:calls>
		<ps:calls>10 11</ps:calls>
		<ps:calls from="10">12 13 14</ps:calls>
		<ps:calls>15 16 17</ps:calls>
	</ps:stacks>
	<hwpcprofiledata class="perf">
		<profileinfo>
			<profileevent domain="user" type="native" name="cpu-clock" derived="no" ps:description="CPU time in nanoseconds" ps:unit="cpu-ns" ps:skid="next" ps:interrupts="86" ps:lost="0"/>
			<threshold>1003009</threshold>
			<totalsamples>86</totalsamples>
		</profileinfo>
		<module file="/opt/demo/demo" offset="0" ps:image="2">
			<samples ps:task="0">
				<sample pc="1193" ps:caller="14">18</sample>
				<sample pc="1196" ps:caller="14">1</sample>
				<sample pc="119e" ps:caller="14">38</sample>
			</samples>
			<samples ps:task="1">
				<sample pc="1193" ps:caller="17">12</sample>
				<sample pc="1196" ps:caller="17">1</sample>
				<sample pc="119a" ps:caller="17">1</sample>
				<sample pc="119e" ps:caller="17">15</sample>
			</samples>
		</module>
	</hwpcprofiledata>
	<hwpcprofiledata class="perf">
		<profileinfo>
			<profileevent domain="user" type="native" name="page-faults" derived="no" ps:description="Page faults" ps:unit="events" ps:skid="none" ps:interrupts="4" ps:lost="0"/>
			<threshold>11</threshold>
			<totalsamples>4</totalsamples>
		</profileinfo>
		<module file="/opt/demo/lib/ld-linux-x86-64.so.2" offset="0" ps:image="0">
			<samples ps:task="0">
				<sample pc="1e650" ps:caller="2">1</sample>
				<sample pc="254a0" ps:caller="7">1</sample>
			</samples>
		</module>
		<module file="/opt/demo/lib/libc.so.6" offset="0" ps:image="1">
			<samples ps:task="0">
				<sample pc="3df30" ps:caller="11">1</sample>
				<sample pc="9bf60" ps:caller="9">1</sample>
			</samples>
		</module>
	</hwpcprofiledata>
</hwpcreport>
