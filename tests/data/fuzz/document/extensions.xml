<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="0.2" generator="psrun 0.1.0" mode="profile" ps:format="2">
	<date>Fri Dec 25 20:40:34 2026</date>
	<hostname>node1</hostname>
	<pid>5698</pid>
	<thread>0</thread>
	<username>user</username>
	<command>demo</command>
	<wallclock units="ticks">369293435</wallclock>
	<cputime units="seconds">
		<usertime>0.110456</usertime>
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
	<ps:run job="node1-5697-18f499c7a2cf5219" executable="/opt/demo/demo" start="1798231233.939649" target="command" ending="exited" status="0">
		<ps:arg value="./demo"/>
		<ps:remark text="Class itimer samples on the kernel's tick, so work that repeats in step with it, such as every 1, 4 or 10 ms, gets wrong shares. Classes PAPI and perf do not have this limit." ps:code="itimer-tick"/>
	</ps:run>
	<ps:later><a/></ps:later><ps:tasks>
		<ps:task process="5698" tid="5698" number="0" name="demo" program="demo" cpu="0.110456" affinity="0-1"/>
	</ps:tasks>
	<ps:images>
		<ps:image path="/opt/demo/demo" kind="file" buildid="0000702ee21e31f2316c4d085b22fd869e52be75" bytes="17520" modified="1798231231727260735"/>
		<ps:image path="/usr/lib/x86_64-linux-gnu/libc.so.6" kind="file" buildid="00003a7b85ecfce76226e7540bdc6dff59f799d7" bytes="1922136" modified="1796560580000000000"/>
	</ps:images>
	<ps:stacks>
		<ps:site image="0" pc="1070"/>
		<ps:site image="1" pc="27304"/>
		<ps:site image="1" pc="27249"/>
		<ps:site image="0" pc="118e"/>
		<ps:site image="1" pc="d3592"/>
		<ps:calls>0 1 2 3 4</ps:calls>
	</ps:stacks>
	<hwpcprofiledata class="itimer">
		<profileinfo>
			<profileevent domain="user" type="native" name="wall-clock" derived="no" ps:description="Elapsed time" ps:unit="wall-ns" ps:skid="next" ps:interrupts="60" ps:lost="0"/>
			<threshold>1003009</threshold>
			<totalsamples>145</totalsamples>
		</profileinfo>
		<module file="/opt/demo/demo" offset="0" ps:image="0">
			<samples ps:task="0">
				<sample pc="1158" ps:amount="5" ps:later="x" ps:caller="2">28</sample>
				<sample pc="115c" ps:caller="2">4</sample>
				<sample pc="1166" ps:caller="2">72</sample>
				<sample pc="116c" ps:caller="2">4</sample>
			</samples>
		</module>
		<module file="/usr/lib/x86_64-linux-gnu/libc.so.6" offset="0" ps:image="1">
			<samples ps:task="0" ps:state="blocked" ps:syscall="clock_nanosleep">
				<sample pc="cec43" ps:caller="4">37</sample>
			</samples>
		</module>
	</hwpcprofiledata>
</hwpcreport>
