<psmetrics><metric><name>m</name><ci>a</ci><cn>2</cn><apply><cn>3</cn><abs/></apply><plus/><divide/></metric></psmetrics>
