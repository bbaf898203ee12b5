<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="0.2" generator="psrun 0.1.0" mode="count" ps:format="2">
	<date>Fri Dec 25 20:40:34 2026</date>
	<hostname>node1</hostname>
	<pid>5703</pid>
	<thread>0</thread>
	<username>user</username>
	<command>demo</command>
	<wallclock units="ticks">367745820</wallclock>
	<cputime units="seconds">
		<usertime>0.106071</usertime>
		<systemtime>0.003928</systemtime>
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
	<ps:run job="node1-5702-18f499c7acda43e5" executable="/opt/demo/demo" start="1798231234.118011" target="command" ending="exited" status="0">
		<ps:arg value="./demo"/>
		<ps:remark text="These events cannot be counted on this machine, and were left out: cycles. psinv -p lists those that can." ps:code="events-lacking">
			<ps:detail value="cycles"/>
		</ps:remark>
	</ps:run>
	<ps:tasks/>
	<hwpceventdata class="perf" domain="user" multiplexed="no">
		<hwpcevent type="native" name="cpu-clock" derived="no" ps:description="CPU time in nanoseconds" ps:share="1.000000">109368783</hwpcevent>
		<hwpcevent type="native" name="page-faults" derived="no" ps:description="Page faults" ps:share="1.000000">47</hwpcevent>
	</hwpceventdata>
</hwpcreport>
