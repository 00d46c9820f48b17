# The spec of the egress guard as release 0.1.0 installed it.
failurePolicy: Fail
matchConstraints:
  matchPolicy: Equivalent
  namespaceSelector:
    matchExpressions:
    - key: platformkit.io/tenant
      operator: Exists
  objectSelector: {}
  resourceRules:
  - apiGroups:
    - networking.k8s.io
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - networkpolicies
    scope: Namespaced
  - apiGroups:
    - ''
    apiVersions:
    - '*'
    operations:
    - CREATE
    resourceNames:
    - platformkit-canary-egress
    resources:
    - namespaces
    scope: Cluster
validations:
- expression: '!(request.resource.resource == ''namespaces'' && request.?name.orValue('''') == ''platformkit-canary-egress'')'
  message: this guard is in force
  reason: Forbidden
- expression: '''traffic'' in variables.lifted || (!(variables.creating || variables.new.?spec != variables.old.?spec)
    || variables.http.all(rule, size(rule.?to.orValue([])) > 0 && rule.to.filter(peer, has(peer.ipBlock)).map(peer,
    peer.ipBlock).all(block, block.cidr.contains('':'') ? block.cidr.matches(variables.harmless) || [''fe80::/10'',
    ''fd00:ec2::254/128'', ''fd20:ce::254/128''].all(a, a in block.?except.orValue([])) : [block.cidr].map(cidr,
    cidr.replace(''/'', ''.'').split(''.'').map(part, int(part))) .map(n, [((n[0] * 256 + n[1]) * 256 + n[2]) *
    256 + n[3], variables.sizes[n[4]]]) .map(n, [n[0] - n[0] % n[1], n[0] - n[0] % n[1] + n[1] - 1]).all(open, [[2851995648,
    2852061183], [1684301000, 1684301000]].all(shut, open[1] < shut[0] || shut[1] < open[0] || block.?except.orValue([]).map(cidr,
    cidr.replace(''/'', ''.'').split(''.'').map(part, int(part))) .map(n, [((n[0] * 256 + n[1]) * 256 + n[2]) *
    256 + n[3], variables.sizes[n[4]]]) .map(n, [n[0] - n[0] % n[1], n[0] - n[0] % n[1] + n[1] - 1]).exists(cut,
    cut[0] <= [open[0], shut[0]].max() && [open[1], shut[1]].min() <= cut[1]))))))'
  message: this egress rule would open the cloud's metadata service; drop it, as the platform allows all other egress
    already, or keep it off port 80, or write 0.0.0.0/0 except 169.254.0.0/16, 100.100.100.200/32 and ::/0 except
    fe80::/10, fd00:ec2::254/128, fd20:ce::254/128
  reason: Forbidden
variables:
- expression: dyn(object)
  name: new
- expression: dyn(oldObject)
  name: old
- expression: request.operation == 'CREATE'
  name: creating
- expression: namespaceObject.metadata.?annotations[?'platformkit.io/lifted'].orValue('').split(',').filter(item,
    item != '')
  name: lifted
- expression: '[4294967296, 2147483648, 1073741824, 536870912, 268435456, 134217728, 67108864, 33554432, 16777216,
    8388608, 4194304, 2097152, 1048576, 524288, 262144, 131072, 65536, 32768, 16384, 8192, 4096, 2048, 1024, 512,
    256, 128, 64, 32, 16, 8, 4, 2, 1]'
  name: sizes
- expression: '''^[23][0-9a-f]{3}:.*/([3-9]|[1-9][0-9]+)$'' + ''|^fd(0[1-9a-f]|2[1-9a-f]|[13-9a-f][0-9a-f]):.*/(1[6-9]|[2-9][0-9]|1[0-9][0-9])$''
    + ''|^fd00:([0-9a-f]{1,2}|[1-9][0-9a-f]{2,3})?:.*/(3[2-9]|[4-9][0-9]|1[0-9][0-9])$'''
  name: harmless
- expression: variables.new.spec.?egress.orValue([]).filter(rule, size(rule.?ports.orValue([])) == 0 || rule.ports.exists(p,
    p.?protocol.orValue('TCP') == 'TCP' && (!has(p.port) || (type(p.port) == int && p.port <= 80 && 80 <= p.?endPort.orValue(p.port)))))
  name: http
