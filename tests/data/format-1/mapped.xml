<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcprofilereport>
<hwpcprofilereport xmlns:ps="urn:psprof" version="0.1" generator="psprocess 0.1.0" ps:format="1">
	<date>Fri Dec 25 12:53:57 2026</date>
	<hostname>node1</hostname>
	<domainname>(none)</domainname>
	<username>user</username>
	<executioninfo>
		<date>Fri Dec 25 12:53:57 2026</date>
		<hostname>node1</hostname>
		<domainname>(none)</domainname>
		<pid>27632</pid>
		<thread>0</thread>
		<username>user</username>
		<command md5sum="4a9f82f532b661a45910d8123fbebe9b">demo</command>
		<annotation>a note</annotation>
		<wallclock units="ticks">255662113</wallclock>
		<cputime units="seconds">
			<usertime>0.083515</usertime>
			<systemtime>0.007953</systemtime>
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
		<ps:run job="node1-27631-18f480513466a382" executable="/opt/demo/demo" start="1798203237" target="command" ending="exited" status="0">
			<ps:arg value="./demo"/>
		</ps:run>
	</executioninfo>
	<hwpcprofile mapper="binutils">
		<hwpcevent class="PAPI" version="7.0.0.0" type="native" name="cpu-clock" domain="user" ps:description="CPU time in nanoseconds" ps:unit="cpu-ns" ps:skid="next" ps:interrupts="79" ps:lost="0"/>
		<period>1003009</period>
		<totalsamples>79</totalsamples>
		<module name="/opt/demo/demo" ps:buildid="32c063090e667588d9c61aceabef6ad343630404">
			<file name="/opt/demo/demo.c">
				<function name="spin">
					<line lineno="4">79</line>
				</function>
			</file>
		</module>
	</hwpcprofile>
</hwpcprofilereport>
